apiVersion: v2
name: jobqueue
description: A controller that admits batch jobs from a queue.
version: 1.0.0
appVersion: v1.0.0
