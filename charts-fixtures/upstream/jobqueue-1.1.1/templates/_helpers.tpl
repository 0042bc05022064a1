{{- define "jobqueue.name" -}}
{{ .Release.Name }}-jobqueue
{{- end }}
