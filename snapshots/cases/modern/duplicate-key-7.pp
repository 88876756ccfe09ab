# dialect=7
notice({ a => 1, 'a' => 2 })
