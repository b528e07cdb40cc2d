# A blind wait: a SealedSecret has no Ready condition, so Flux passes one that cannot be decrypted.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: payments-keys
  namespace: flux-system
spec:
  interval: 10m
  timeout: 5m
  path: ./apps/payments-keys
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  wait: true
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: payments
  namespace: flux-system
spec:
  interval: 10m
  path: ./apps/payments
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  dependsOn:
    - name: payments-keys
