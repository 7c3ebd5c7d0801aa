repo:
  namespace: twintrack
  api: v2.0
