@class { 'web': }
file { '/a': owner +> root }
File <| mode > 1 |>
