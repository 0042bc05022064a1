apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ include "jobqueue.name" . }}
  {{- if .Values.enableCertManager }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ include "jobqueue.name" . }}
  {{- end }}
webhooks:
  - name: jobs.jobqueue.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service:
        name: {{ include "jobqueue.name" . }}
        namespace: {{ .Release.Namespace }}
