# dialect=4.5
class a-b { }
