module github.com/freshet/freshet/bench

go 1.26.0

require github.com/freshet/freshet v0.0.0

replace github.com/freshet/freshet => ../
