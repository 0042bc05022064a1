apiVersion: v1
kind: Namespace
metadata:
  name: system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: controller
spec:
  selector:
    matchLabels:
      app: backup
  template:
    metadata:
      labels:
        app: backup
    spec:
      serviceAccountName: controller
      containers:
        - name: controller
          image: controller
          securityContext:
            runAsNonRoot: true
        - name: agent
          image: agent
          securityContext:
            runAsNonRoot: true
