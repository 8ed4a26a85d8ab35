# A named condition of the scene: a tag's probability, a terrain's share or a measurement.

string name
float64 value
