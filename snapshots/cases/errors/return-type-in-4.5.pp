# dialect=4.5
function one() >> Integer { 1 }
