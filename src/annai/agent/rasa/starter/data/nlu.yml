# These examples are model-written.
version: "3.1"

nlu:
  - intent: greet
    examples: |
      - こんにちは
      - こんばんは
      - おはよう
      - おはようございます
      - すみません
      - どうも
      - もしもし
      - ちょっといいですか
      - お世話になっております
      - はじめまして

  - intent: thanks
    examples: |
      - ありがとう
      - ありがとうございます
      - 助かりました
      - どうもありがとう
      - 助かります
      - サンキュー
      - 感謝します
      - ありがとうございました

  - intent: affirm
    examples: |
      - はい
      - お願いします
      - うん
      - はい、お願いします
      - そうしてください
      - ええ
      - 頼みます
      - それでお願い
      - いいですよ
      - よろしく

  - intent: deny
    examples: |
      - いいえ
      - いえ、大丈夫です
      - 今はいいです
      - 結構です
      - いらない
      - いや、いい
      - 自分で取りに行きます
      - 不要です
      - また今度にします

  - intent: stop
    examples: |
      - やめる
      - やっぱりやめます
      - キャンセル
      - キャンセルしてください
      - 中止して
      - 取り消して
      - もういいです
      - 手続きをやめたい
      - 再配達はやめます

  - intent: redeliver
    examples: |
      - 再配達をお願いします
      - 再配達してほしい
      - 再配達
      - もう一度届けてください
      - 荷物を受け取れなかった
      - 不在票が入っていました
      - 留守にしていたので持ってきてほしい
      - [明日](day)再配達して
      - [今日](day)の[夜](window)に届けてもらえますか
      - [明後日](day)の[午前](window)に再配達をお願い
      - [482913](parcel)の再配達を頼みたい
      - 番号[107745](parcel)を[明日](day)の[午後](window)に届けて
      - [午後](window)にもう一回来てほしい

  - intent: inform
    examples: |
      - [123456](parcel)
      - [650021](parcel)です
      - 番号は[338190](parcel)
      - えっと、[904417](parcel)
      - [2718](parcel)です
      - [今日](day)
      - [明日](day)で
      - [明後日](day)がいいです
      - [明日](day)にしてください
      - [来週](day)がいい
      - [午前](window)
      - [午後](window)で
      - [夜](window)がいい
      - [夜](window)にお願いします
      - [明日](day)の[午前](window)で
      - [今日](day)の[午後](window)がいいです

  - intent: ask_status
    examples: |
      - 荷物は今どこですか
      - 荷物がまだ届かない
      - 配達状況を教えて
      - 私の荷物はどうなっていますか
      - 荷物の状況を知りたい
      - まだ来ていないんですが
      - どこまで来ていますか
      - 荷物を追跡したい
      - [553208](parcel)は今どこ

  - intent: ask_storage
    examples: |
      - いつまで預かってもらえますか
      - 保管期間は
      - 何日保管してくれますか
      - 保管期限を教えて
      - 何日くらい置いておけますか
      - 期限はいつまでですか
      - 受け取らないと返送されますか
      - いつまでに受け取ればいい

  - intent: out_of_scope
    examples: |
      - 明日の天気は
      - ピザを注文したい
      - 好きな映画は何
      - 歌を歌って
      - 株価を教えて
      - 駅までの道を教えて
      - お腹がすいた
      - 今何時
      - ホテルを予約して
      - 野球の結果は

  - synonym: 今日
    examples: |
      - きょう
      - 本日

  - synonym: 明日
    examples: |
      - あした
      - あす

  - synonym: 明後日
    examples: |
      - あさって

  - synonym: 午前
    examples: |
      - 午前中
      - 朝

  - synonym: 午後
    examples: |
      - 昼過ぎ

  - synonym: 夜
    examples: |
      - 夜間
      - 晩

  - lookup: day
    examples: |
      - 今日
      - 明日
      - 明後日
      - 来週

  - lookup: window
    examples: |
      - 午前
      - 午後
      - 夜

  - regex: parcel
    examples: |
      - \d{4,12}
