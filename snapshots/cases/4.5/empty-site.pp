# dialect=4.5
application none { }
site { }
