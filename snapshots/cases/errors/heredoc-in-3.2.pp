# dialect=3.2
$a = @(END)
text
END
