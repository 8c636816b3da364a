# chapters/NAME is notebooks/NAME.py, executed.
format: jb-book
root: chapters/findings
parts:
  - caption: Start
    chapters:
      - file: chapters/game_and_data
  - caption: I. Who plays how?
    chapters:
      - file: chapters/similarity
      - file: chapters/how_many_types
      - file: chapters/player_types
  - caption: II. What do they want?
    chapters:
      - file: chapters/inverse_rl
      - file: chapters/hiql
      - file: chapters/intentions
      - file: chapters/time_and_stability
      - file: chapters/treatments
  - caption: III. Is there a better story?
    chapters:
      - file: chapters/strategy_types
      - file: chapters/finite_mixture
      - file: chapters/bayesian_types
      - file: chapters/classo
      - file: chapters/all_models
      - file: chapters/economy
  - caption: IV. Beyond wants
    chapters:
      - file: chapters/peg_agent
      - file: chapters/peg_ability
      - file: chapters/peg_english
      - file: chapters/cirl
      - file: chapters/level_two
      - file: chapters/level_two_people
  - caption: Guide
    chapters:
      - file: book/guide/install
      - file: book/guide/your-own-data
      - file: book/guide/parameters
      - file: book/guide/speed
      - file: book/guide/validation
      - file: book/guide/limits
      - file: book/guide/api
      - file: book/guide/extending
      - file: book/guide/contributing
      - file: book/notation
      - file: book/bibliography
