version: "3.1"

rules:
  - rule: say hello
    steps:
      - intent: greet
      - action: utter_greet

  - rule: accept thanks
    steps:
      - intent: thanks
      - action: utter_welcome

  - rule: tell how long parcels are kept
    steps:
      - intent: ask_storage
      - action: utter_storage

  - rule: begin a redelivery
    steps:
      - intent: redeliver
      - action: redelivery_form
      - active_loop: redelivery_form

  - rule: arrange it once everything is known
    condition:
      - active_loop: redelivery_form
    steps:
      - action: redelivery_form
      - active_loop: null
      - action: action_arrange_redelivery

  - rule: give it up
    steps:
      - intent: stop
      - action: action_deactivate_loop
      - active_loop: null
      - action: utter_understood
