participants: 80
planted_people: 60
recovery_refits: 2
max_types: 2
