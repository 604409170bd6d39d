//! The median times, as an SVG chart.

/// One workload's median times, in seconds.
pub(crate) struct Pair {
    pub(crate) workload: &'static str,
    pub(crate) go: f64,
    pub(crate) ours: f64,
}

const ROW_HEIGHT: usize = 40;
const BARS_START: f64 = 190.0;
const LONGEST_BAR: f64 = 400.0;

/// Two bars for each workload, on a scale of their own.
pub(crate) fn svg(pairs: &[Pair]) -> String {
    let height = (pairs.len() + 1) * ROW_HEIGHT;
    let rows: String = (pairs.iter().zip(1..))
        .map(|(pair, number)| row(pair, number * ROW_HEIGHT))
        .collect();
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{height}" font-family="sans-serif" font-size="13">
<title>Median times of the Go plugin and of Ferrospan</title>
<style>.go {{ fill: #9aa4ae }} .ours {{ fill: #b7410e }} text {{ fill: #1f2328 }}</style>
<rect width="100%" height="100%" fill="#fff"/>
<rect class="go" x="190" y="10" width="13" height="13"/><text x="209" y="21">Go plugin</text>
<rect class="ours" x="290" y="10" width="13" height="13"/><text x="309" y="21">Ferrospan</text>
<text x="400" y="21">Each pair has its own scale</text>
{rows}</svg>
"##
    )
}

fn row(Pair { workload, go, ours }: &Pair, top: usize) -> String {
    let bar = |class: &str, y: usize, seconds: f64, remark: &str| {
        let width = LONGEST_BAR * seconds / go.max(*ours);
        let (label_x, label_y) = (BARS_START + width + 6.0, y + 11);
        format!(
            r#"<rect class="{class}" x="{BARS_START}" y="{y}" width="{width:.1}" height="13"/><text x="{label_x:.1}" y="{label_y}">{seconds:.2} s{remark}</text>"#
        )
    };
    format!(
        "<text x=\"10\" y=\"{}\">{workload}</text>\n{}\n{}\n",
        top + 18,
        bar("go", top, *go, ""),
        bar("ours", top + 15, *ours, &format!(" ({:.2})", ours / go)),
    )
}
