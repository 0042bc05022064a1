enableCertManager: false
replicas: 1
image:
  registry: registry.example.com
  name: jobqueue/controller
  tag: v1.3.0
  pullPolicy: IfNotPresent
logLevel: 2
enablePrometheus: true
