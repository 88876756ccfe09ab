file { '/a': owner => root, '/b': owner => bin }
