apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  name: uptime
  namespace: monitoring
spec:
  secretStoreRef:
    kind: ClusterSecretStore
    name: vault
  dataFrom:
    - extract:
        key: apps/uptime
