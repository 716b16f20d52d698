version: "3.1"

intents:
  - greet
  - buy_ticket
  - buy_return_ticket
  - inform
  - affirm
  - deny
  - stop
  - ask_price
  - ask_lounge
  - join
  - hand_over
  - chain
  - drive
  - analyse

entities: [city, stop_over, grade]

slots:
  origin:
    type: text
    influence_conversation: false
    mappings:
      - type: from_entity
        entity: city
        conditions: [active_loop: ticket_form]
  destination:
    type: text
    influence_conversation: false
    mappings:
      - type: from_entity
        entity: city
        conditions: [active_loop: ticket_form]
  is_return:
    type: bool
    influence_conversation: false
    mappings:
      - type: from_trigger_intent
        intent: buy_return_ticket
        value: true
  return_day:
    type: text
    influence_conversation: false
    mappings:
      - type: from_text
        conditions:
          - active_loop: ticket_form
            requested_slot: return_day
  stop_overs:
    type: list
    influence_conversation: false
    mappings:
      - type: from_entity
        entity: stop_over
  grade:
    type: categorical
    values: [gold, basic]
    mappings:
      - type: from_entity
        entity: grade
  messages:
    type: any
    initial_value: 0
    mappings:
      - type: custom
        action: action_count_messages
  annai_state:
    type: any
    mappings: [type: custom]
  annai_intent:
    type: any
    mappings: [type: custom]
  annai_place:
    type: any
    mappings: [type: custom]

forms:
  ticket_form:
    ignored_intents: [ask_price, stop]
    required_slots: [destination, origin, return_day]

responses:
  utter_first_greeting:
    - text: はじめまして。
  utter_greet:
    - text: こんにちは。
    - text: こんにちは、ゴールド会員様。
      condition:
        - type: slot
          name: grade
          value: gold
    - text: LINEからようこそ。
      channel: line
  utter_ask_origin:
    - text: どこから乗りますか？
  utter_ask_ticket_form_destination:
    - text: どこまで行きますか？
  utter_ticket:
    - text: "{origin}から{destination}までの切符です。"
      custom:
        via: "{stop_overs}"
  utter_price:
    - text: 一律500円です。
  utter_stopped:
    - text: やめました。
  utter_lounge_open:
    - text: ラウンジは2階です。
  utter_lounge_closed:
    - text: ラウンジは会員専用です。
  utter_offer_membership:
    - text: 入会しますか？
  utter_joined:
    - text: 入会しました。
  utter_never_mind:
    - text: またどうぞ。
  utter_analysis:
    - text: "{annai_intent}: {annai_place}"
  utter_ask_rephrase:
    - text: 言い換えてください。
  utter_default:
    - text: 分かりません。

actions:
  - validate_ticket_form
  - action_ask_return_day
  - action_count_messages
  - action_hand_over
  - action_chain
  - action_annai_turn
  - action_annai_parse
