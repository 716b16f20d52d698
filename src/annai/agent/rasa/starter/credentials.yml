rest:

socketio:
  session_persistence: true
