# dialect=3.2
