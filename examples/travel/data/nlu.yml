version: "3.1"

nlu:
  - intent: greet
    examples: |
      - こんにちは
      - おはよう
      - こんばんは
  - intent: buy_ticket
    examples: |
      - 切符を買いたい
      - 切符をください
      - 乗車券がほしい
  - intent: inform
    examples: |
      - [博多](city)まで行きたい
      - [小倉](city)まで
      - [熊本](city)から
      - [長崎](city)です
      - [大分](city)から乗ります
  - intent: ask_price
    examples: |
      - いくらですか
      - 料金を教えて
      - 運賃はいくら
  - intent: drive
    examples: |
      - 地図を拡大して
      - 目的地を設定して
      - 音量を上げて
      - 地図を縮小して
  - intent: analyse
    examples: |
      - 横浜駅に行きたいと解析して
      - 渋谷へ案内してと解析して
