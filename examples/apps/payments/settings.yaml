apiVersion: v1
kind: ConfigMap
metadata:
  name: payments
  namespace: payments
data:
  TOKEN_SECRET: payments
