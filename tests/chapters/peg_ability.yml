peg_people: 40
peg_games: 2
peg_replications: 2
estimator_rounds: 1
dqn_updates: 300
