# A Rasa project that uses most of what annai honours. Its texts are model-written.
recipe: default.v1
language: ja
assistant_id: travel

pipeline:
  - name: FallbackClassifier
    threshold: 0.4

policies:
  - name: AugmentedMemoizationPolicy
  - name: RulePolicy
