apiVersion: k8s.mariadb.com/v1alpha1
kind: MariaDB
metadata:
  name: shop
  namespace: shop
spec:
  storage:
    size: 1Gi
