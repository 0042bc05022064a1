{{- if .Values.enableCertManager }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ include "jobqueue.name" . }}
spec:
  secretName: {{ include "jobqueue.name" . }}-tls
  dnsNames:
    - {{ include "jobqueue.name" . }}.{{ .Release.Namespace }}.svc
  issuerRef:
    name: cluster-ca
{{- end }}
