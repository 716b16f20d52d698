version: "3.1"

intents:
  - greet
  - thanks
  - affirm
  - deny
  - stop
  - redeliver
  - inform
  - ask_status
  - ask_storage
  - out_of_scope

entities:
  - parcel
  - day
  - window

slots:
  parcel:
    type: text
    influence_conversation: false
    mappings:
      - type: from_entity
        entity: parcel
  day:
    type: text
    influence_conversation: false
    mappings:
      - type: from_entity
        entity: day
  window:
    type: text
    influence_conversation: false
    mappings:
      - type: from_entity
        entity: window

forms:
  redelivery_form:
    required_slots:
      - parcel
      - day
      - window

responses:
  utter_greet:
    - text: こんにちは。再配達の受付です。
      buttons:
        - title: 再配達を頼む
          payload: /redeliver
        - title: 保管期間を知る
          payload: /ask_storage
  utter_welcome:
    - text: どういたしまして。
  utter_storage:
    - text: お荷物は、最初のお届けから7日間お預かりします。
  utter_status:
    - text: ご不在でしたので、営業所でお預かりしています。
  utter_offer_redelivery:
    - text: 再配達を手配しましょうか？
      buttons:
        - title: はい
          payload: /affirm
        - title: いいえ
          payload: /deny
  utter_understood:
    - text: 承知しました。またいつでもどうぞ。
  utter_ask_parcel:
    - text: 不在票にある6桁の番号を教えてください。
  utter_ask_day:
    - text: お届けは、今日、明日、明後日のどれがよろしいですか？
  utter_ask_window:
    - text: 時間帯をお選びください。
      buttons:
        - title: 午前
          payload: '/inform{{"window":"午前"}}'
        - title: 午後
          payload: '/inform{{"window":"午後"}}'
        - title: 夜
          payload: '/inform{{"window":"夜"}}'
  utter_arranged:
    - text: お荷物{parcel}を、{day}の{window}にお届けします。
  utter_default:
    - text: すみません、分かりませんでした。再配達についてお尋ねください。

actions:
  - validate_redelivery_form
  - action_arrange_redelivery

session_config:
  session_expiration_time: 60
  carry_over_slots_to_new_session: false
