module example.com/operator

go 1.26

require example.com/jobqueue v1.0.0
