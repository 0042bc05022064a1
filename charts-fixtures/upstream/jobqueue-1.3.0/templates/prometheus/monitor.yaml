{{- if .Values.enablePrometheus }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "jobqueue.name" . }}
spec:
  selector:
    matchLabels:
      app: jobqueue
  endpoints:
    - port: metrics
      scheme: https
      tlsConfig:
        {{- if .Values.enableCertManager }}
        serverName: {{ include "jobqueue.name" . }}.{{ .Release.Namespace }}.svc
        {{- else }}
        insecureSkipVerify: true
        {{- end }}
{{- end }}
