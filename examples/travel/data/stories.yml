version: "3.1"

stories:
  - story: an offer to join
    steps:
      - intent: join
      - action: utter_offer_membership
      - checkpoint: offered
  - story: joining
    steps:
      - checkpoint: offered
      - intent: affirm
      - action: utter_joined
  - story: not joining
    steps:
      - checkpoint: offered
      - or:
          - intent: deny
          - intent: inform
      - action: utter_never_mind
