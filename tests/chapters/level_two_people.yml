believer_groups: 6
believer_rounds: 3
belief_splits: 2
