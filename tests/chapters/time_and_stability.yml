participants: 48
planted_people: 100
replays: 1
