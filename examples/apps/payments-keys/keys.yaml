apiVersion: bitnami.com/v1alpha1
kind: SealedSecret
metadata:
  name: payments
  namespace: payments
spec:
  encryptedData:
    token: AgBleGFtcGxlIG9ubHk=
