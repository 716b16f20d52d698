version: "3.1"

stories:
  - story: where a parcel is
    steps:
      - intent: ask_status
      - action: utter_status
      - action: utter_offer_redelivery
      - checkpoint: offered

  - story: the offer is taken
    steps:
      - checkpoint: offered
      - intent: affirm
      - action: redelivery_form
      - active_loop: redelivery_form

  - story: the offer is declined
    steps:
      - checkpoint: offered
      - intent: deny
      - action: utter_understood
