{{- define "jobqueue.name" -}}
{{ .Release.Name }}-jobqueue
{{- end }}

{{- define "jobqueue.certManager" -}}
{{ if or .Values.global.certManager .Values.enableCertManager }}true{{ end }}
{{- end }}
