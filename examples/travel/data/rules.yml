version: "3.1"

rules:
  - rule: the first greeting
    conversation_start: true
    steps:
      - intent: greet
      - action: utter_first_greeting
  - rule: a greeting
    steps:
      - intent: greet
      - action: utter_greet
  - rule: the price
    steps:
      - intent: ask_price
      - action: utter_price
  - rule: begin a ticket
    steps:
      - or:
          - intent: buy_ticket
          - intent: buy_return_ticket
      - action: ticket_form
      - active_loop: ticket_form
  - rule: issue the ticket
    condition:
      - active_loop: ticket_form
    steps:
      - action: ticket_form
      - active_loop: null
      - action: utter_ticket
  - rule: the lounge, for gold members
    condition:
      - slot_was_set:
          - grade: gold
    steps:
      - intent: ask_lounge
      - action: utter_lounge_open
  - rule: the lounge, for basic members
    condition:
      - slot_was_set:
          - grade: basic
    steps:
      - intent: ask_lounge
      - action: utter_lounge_closed
  - rule: leave the form
    condition:
      - active_loop: ticket_form
    steps:
      - intent: stop
      - action: action_deactivate_loop
      - active_loop: null
      - action: utter_stopped
  - rule: pause for a person
    steps:
      - intent: hand_over
      - action: action_hand_over
  - rule: an action that names the next
    steps:
      - intent: chain
      - action: action_chain
    wait_for_user_input: false
  - rule: wait after the price, however it came to be told
    steps:
      - action: utter_price
  - rule: let annai's car agent answer
    steps:
      - intent: drive
      - action: action_annai_turn
  - rule: let annai parse
    steps:
      - intent: analyse
      - action: action_annai_parse
      - action: utter_analysis
  - rule: clarify
    steps:
      - intent: nlu_fallback
      - action: action_two_stage_fallback
      - active_loop: action_two_stage_fallback
