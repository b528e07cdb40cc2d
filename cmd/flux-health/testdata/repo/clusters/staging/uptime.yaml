# The fixed form of the check in ../home/uptime.yaml: it fails only where the operator has given up.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: uptime
  namespace: flux-system
spec:
  interval: 10m
  timeout: 5m
  path: ./apps/uptime
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  wait: true
  healthCheckExprs:
    - apiVersion: external-secrets.io/v1
      kind: ExternalSecret
      failed: >-
        status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' &&
        c.reason in ['SecretOwnedByOther', 'SecretImmutable'])
      current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
