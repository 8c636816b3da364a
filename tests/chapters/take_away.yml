participants: 48
