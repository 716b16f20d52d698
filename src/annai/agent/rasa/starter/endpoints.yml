# Used with --remote-actions. Otherwise the actions package runs inside annai.
action_endpoint:
  url: http://127.0.0.1:5055/webhook
