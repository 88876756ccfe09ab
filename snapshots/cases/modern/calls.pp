function twice(Integer $n = 1, *$rest) >> Integer { $n * 2 }
notice twice(*[2]), 3.twice, Integer('4'), [a => 1, b => 2]
[1].map |Integer $x| >> String { "${x}" }.notice
