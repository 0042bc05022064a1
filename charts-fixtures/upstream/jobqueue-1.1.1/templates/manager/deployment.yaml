apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "jobqueue.name" . }}
  labels:
    app: jobqueue
    app.kubernetes.io/part-of: batch
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app: jobqueue
      component: manager
  template:
    metadata:
      labels:
        app: jobqueue
        component: manager
    spec:
      containers:
        - name: manager
          image: {{ .Values.image.repository }}:{{ .Values.image.tag }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --v={{ .Values.logLevel }}
            {{- if not .Values.enableCertManager }}
            - --self-signed
            {{- end }}
          ports:
            - containerPort: 9443
      terminationGracePeriodSeconds: 10
