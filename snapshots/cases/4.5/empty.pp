# dialect=4.5
