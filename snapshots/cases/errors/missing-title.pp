file { owner => root }
