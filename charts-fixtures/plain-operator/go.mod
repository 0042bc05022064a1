module example.com/backup-operator

go 1.26

require example.com/agent v1.4.0
