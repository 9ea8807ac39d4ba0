apiVersion: v1
kind: Pod
metadata:
  name: secret-reader
  namespace: serverless
  labels:
    app: secret-reader
    eks.amazonaws.com/fargate-profile: serverless
spec:
  nodeSelector:
    kubernetes.io/os: linux
  tolerations:
  - key: eks.amazonaws.com/compute-type
    operator: Equal
    value: fargate
    effect: NoSchedule
  schedulerName: fargate-scheduler
  volumes:
  - name: secrets
    csi:
      driver: secrets-store.csi.k8s.io
  containers:
  - name: main
    image: registry.example.com/secret-reader:1.0
