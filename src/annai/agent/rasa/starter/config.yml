recipe: default.v1
language: ja

# annai brings its own tokenizer, classifier and extractor.
pipeline:
  - name: FallbackClassifier
    threshold: 0.4
    ambiguity_threshold: 0.1

policies:
  - name: MemoizationPolicy
  - name: RulePolicy
