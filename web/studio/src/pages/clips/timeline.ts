import type { Archive, Clip } from "tarsus-motion";
import { frameAt } from "../../figures/skeleton-lines.js";
import { Chart, GUTTER } from "../../shell/chart.js";
import { button, legend } from "../../shell/controls.js";
import { box, element, setText } from "../../shell/dom.js";
import { millimetres } from "../../shell/format.js";

const CURVE_HEIGHT = 44;
const LANE_HEIGHT = 12;
const AXIS_HEIGHT = 13;
const MOST_LANES = 8;

export interface Track {
  archive: Archive;
  clip: Clip;
  times: Float64Array;
  /** Metres, around each frame, and the most that was allowed. Unknown without the source. */
  errors: { byFrame: Float32Array; bound: number } | undefined;
}

/** The clock, with the clip's error over time and its contacts. */
export class Timeline {
  time = 0;
  readonly element: HTMLElement;
  private isPlaying = true;
  private track: Track | undefined;
  private readonly chart = new Chart("Error over time, and contacts");
  private readonly play = button("Pause", () => this.setPlaying(!this.isPlaying));
  private readonly scrubber = element("input", { type: "range", step: "1", ariaLabel: "Frame" });
  private readonly clock = element("span", { className: "hint" });

  constructor() {
    const { canvas } = this.chart;
    const keys = box(
      "keys",
      ...legend(["accent", "worst error of any joint"], ["good", "foot down"]),
    );
    const transport = box("transport", this.play, this.scrubber, this.clock);
    this.element = Object.assign(box("", transport, box("", canvas, keys)), { hidden: true });
    this.scrubber.oninput = () => this.stopAt(this.scrubber.valueAsNumber);
    canvas.onpointerdown = canvas.onpointermove = ({ buttons, offsetX, pointerId }) => {
      if (buttons !== 1 || !this.track) return;
      canvas.setPointerCapture(pointerId);
      const fraction = (offsetX - GUTTER) / (canvas.clientWidth - GUTTER);
      this.stopAt(frameAt(this.track.times, fraction * this.track.clip.duration));
    };
  }

  set(track: Track | undefined): void {
    if (track?.clip.name !== this.track?.clip.name) this.time = 0;
    this.track = track;
    this.element.hidden = !track;
    this.scrubber.max = String((track?.times.length ?? 1) - 1);
  }

  advance(seconds: number): void {
    const { track } = this;
    if (!track) return;
    const { duration } = track.clip;
    if (this.isPlaying) this.time = duration > 0 ? (this.time + seconds) % duration : 0;
    this.scrubber.valueAsNumber = frameAt(track.times, this.time);
    setText(this.clock, `${this.time.toFixed(2)} / ${duration.toFixed(2)} s`);
    this.draw(track);
  }

  private setPlaying(isPlaying: boolean): void {
    this.isPlaying = isPlaying;
    setText(this.play, isPlaying ? "Pause" : "Play");
  }

  private stopAt(frame: number): void {
    this.setPlaying(false);
    this.time = this.track?.times[frame] ?? 0;
  }

  private draw({ archive, clip, times, errors }: Track): void {
    const { chart } = this;
    const feet = [...new Set(clip.contacts.map(({ joint }) => joint))].slice(0, MOST_LANES);
    const height = CURVE_HEIGHT + 4 + LANE_HEIGHT * feet.length;
    const width = chart.begin(height + AXIS_HEIGHT);
    const across = (time: number) => (width * time) / (clip.duration || 1);

    chart.timeAxis(0, clip.duration, width, height + 7);
    chart.label(errors ? `bound ${millimetres(errors.bound)}` : "error unknown", 6);
    if (errors) chart.label("0 mm", CURVE_HEIGHT - 6);
    chart.fill("raised", 0, 0, width, CURVE_HEIGHT);
    // Frames that share a pixel show their worst.
    for (let frame = 0, left = 0, worst = 0; errors && frame < times.length; frame++) {
      const isLast = frame + 1 === times.length;
      const right = isLast ? width : Math.floor(across((times[frame] + times[frame + 1]) / 2));
      worst = Math.max(worst, errors.byFrame[frame] / errors.bound);
      if (right <= left) continue;
      const gap = right - left > 4 ? 1 : 0;
      chart.fill("accent", left, CURVE_HEIGHT, right - left - gap, -CURVE_HEIGHT * worst);
      [left, worst] = [right, 0];
    }

    feet.forEach((foot, lane) => {
      const top = CURVE_HEIGHT + 5 + LANE_HEIGHT * lane;
      chart.label(archive.joints[foot].name, top + 5);
      chart.fill("raised", 0, top, width, LANE_HEIGHT - 3);
      for (const { joint, begin, end } of clip.contacts) {
        if (joint === foot)
          chart.fill("good", across(begin), top, across(end - begin), LANE_HEIGHT - 3);
      }
    });
    chart.fill("text", Math.min(across(this.time), width - 2), 0, 2, height);
  }
}
