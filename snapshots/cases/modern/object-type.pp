type Point = { attributes => { x => Integer } }
type Pixel = Point { attributes => { colour => String } }
