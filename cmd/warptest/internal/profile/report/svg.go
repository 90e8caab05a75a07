package report

import (
	"cmp"
	"html/template"
	"image/color"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/warptest/warptest/cmd/warptest/internal/figures"
)

// A chart has a logarithmic X.
type chart struct {
	name, title, xLabel, yLabel string
	xTicks                      plot.TickerFunc
	logY, joinsPoints           bool
	series                      []series
	limit                       series
}

type series struct {
	name   string
	points plotter.XYs
}

func (c *chart) add(name string, x, y float64) {
	i := slices.IndexFunc(c.series, func(s series) bool { return s.name == name })
	if i < 0 {
		i, c.series = len(c.series), append(c.series, series{name: name})
	}
	c.series[i].points = append(c.series[i].points, plotter.XY{X: x, Y: y})
}

// Series differ in shape as well as in colour, for those who cannot tell the colours apart.
var (
	colours = []color.RGBA{{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}, {230, 159, 0, 255}, {86, 180, 233, 255}, {60, 60, 60, 255}}
	shapes  = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.SquareGlyph{}, draw.TriangleGlyph{}, draw.CrossGlyph{}, draw.RingGlyph{}, draw.PlusGlyph{}}
)

func (c *chart) frame() *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = figures.Printable(c.title), c.xLabel, c.yLabel
	for _, style := range []*text.Style{&p.Title.TextStyle, &p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle} {
		style.Font.Variant, style.Font.Size = "Sans", 10
	}
	p.Title.Padding, p.X.Label.Padding, p.Legend.Padding, p.Legend.YOffs = 8, 4, 3, 6
	p.X.Scale, p.X.Tick.Marker = plot.LogScale{}, c.xTicks
	if p.Y.Tick.Marker = plot.TickerFunc(roundTicks); c.logY {
		p.Y.Scale, p.Y.Tick.Marker = plot.LogScale{}, plot.TickerFunc(decadeTicks)
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 228}, color.Gray{Y: 228}
	p.Add(grid)
	return p
}

func (c *chart) write(w io.Writer) error {
	p := c.frame()
	for i, s := range c.series {
		slices.SortFunc(s.points, func(a, b plotter.XY) int { return cmp.Compare(a.X, b.X) })
		line, points, err := plotter.NewLinePoints(s.points)
		if err != nil {
			return err
		}
		line.Color, points.Color, points.Shape = colours[i%len(colours)], colours[i%len(colours)], shapes[i%len(shapes)]
		if p.Add(points); c.joinsPoints {
			p.Add(line)
		}
		p.Legend.Add(figures.Printable(figures.Shorten(s.name)), points)
	}
	if len(c.limit.points) > 0 {
		line, err := plotter.NewLine(c.limit.points)
		if err != nil {
			return err
		}
		line.Dashes = []vg.Length{4, 3}
		p.Add(line)
		p.Legend.Add(c.limit.name, line)
	}
	// A logarithmic axis cannot be widened to zero, as the library would around a lone point.
	p.X.Min, p.X.Max, p.Y.Max = p.X.Min/1.2, p.X.Max*1.2, p.Y.Max*1.05
	if p.Y.Min /= 2; !c.logY {
		p.Y.Min = 0
	}
	canvas := vgsvg.New(480, 280)
	whole := draw.New(canvas)
	whole.SetColor(color.White)
	whole.Fill(whole.Path())
	p.Draw(draw.Crop(whole, 6, -12, 6, -6))
	_, err := canvas.WriteTo(w)
	return err
}

// inlineAll returns the charts as elements. The library escapes their text.
func inlineAll(charts []*chart) (elements []template.HTML, err error) {
	for _, c := range charts {
		var file strings.Builder
		if err := c.write(&file); err != nil {
			return nil, err
		}
		_, element, _ := strings.Cut(file.String(), "<svg")
		elements = append(elements, template.HTML("<svg"+element))
	}
	return elements, nil
}
