import { expectA, invalid } from "../error.js";
import { Resource } from "../instance.js";
import { Readout } from "../module.js";
import { during, type Engine, type GroundQuery, type Point, type StageCall } from "./engine.js";
import { Figure } from "./figure.js";
import { Graph } from "./graph.js";
import type { StagePlan } from "./native.js";
import { UNNESTED } from "./nesting.js";
import { Pose } from "./pose.js";

/** What a stage of yours is given. */
export interface StageFrame {
  seconds: number;
  isTeleported: boolean;
  /** Its own bytes of the character's state, which are saved and rolled back. They start as zeros. */
  state: DataView;
}

/** A stage of yours, which changes the pose in each update. */
export interface Stage extends StagePlan {
  run: (pose: Pose, frame: StageFrame) => void;
}

/** One character, from parameters to matrices: its graph, and then the graph's stages and yours. */
export class Character extends Resource<"CharacterRoom"> {
  /** What takes its parameters and commands. */
  readonly figure: Figure;
  /** A column-major 4 × 4 matrix for each joint, in model space. Each update refills it. */
  readonly matrices: Float32Array;
  /** With one, it keeps to the ground and is carried by it. */
  ground: GroundQuery | undefined;
  /** Told each event, once the update is done. */
  onEvent: ((name: string) => void) | undefined;
  private current: Graph;
  private readonly engine: Engine;
  private readonly readout: Readout;
  private readonly stages: StageCall[] = [];
  private shown: Pose | undefined;
  private isUpdating = false;

  constructor(graph: Graph) {
    const { engine, joints } = expectA(graph, Graph, "a character needs a Graph").archive;
    super(engine, engine.call.character_create(graph.handle));
    this.current = graph;
    this.engine = engine;
    this.figure = new Figure({
      graph: () => this.current,
      stages: () => engine.call.character_stages(this.handle),
      state: () => engine.call.character_state(this.handle),
      isCrowd: false,
      nesting: UNNESTED,
    });
    this.readout = new Readout(
      engine,
      engine.call.character_matrices(this.handle),
      16 * joints.length,
    );
    this.matrices = this.readout.refresh();
  }

  /** The one that it was made from, or reloaded with. */
  get graph(): Graph {
    return this.current;
  }

  /** A copy of its pose after the last update. Each reading refills the same one. */
  get pose(): Pose {
    if (this.shown?.archive !== this.current.archive) this.shown = new Pose(this.current.archive);
    this.engine.call.character_pose(this.handle, this.shown.handle);
    return this.shown;
  }

  /** A value for each of the graph's `tracks`, blended as the poses are. */
  get tracks(): Float32Array {
    return new Readout(
      this.engine,
      this.engine.call.character_tracks(this.handle),
      this.current.tracks.length,
    ).refresh();
  }

  /** These three are its figure's. */
  lookAt(target: Point | null): void {
    this.figure.lookAt(target);
  }
  save(): Uint8Array {
    return this.figure.save();
  }
  restore(saved: Uint8Array): void {
    this.figure.restore(saved);
  }

  /** Runs it before another stage: by default "springs", and at the earliest "feet". */
  addStage({ run, ...plan }: Stage): void {
    this.checkIdle();
    if (typeof run !== "function") throw invalid("a stage needs a function to run");
    const { engine } = this;
    const pose = new Pose(this.current.archive);
    engine.checked(
      engine.call.character_add_stage(
        this.handle,
        engine.send<StagePlan>(plan),
        this.stages.length,
        pose.handle,
      ),
    );
    // A copy, since a view of the module's memory would go blank if that grew.
    const bytes = new Uint8Array(plan.stateBytes ?? 0);
    const state = new DataView(bytes.buffer);
    this.stages.push((seconds, isTeleported, address) => {
      bytes.set(engine.bytes(address, bytes.length));
      run(pose, { seconds, isTeleported, state });
      engine.bytes(address, bytes.length).set(bytes);
    });
  }

  /** Goes on in a changed graph of the same joints, without a jump. */
  reload(graph: Graph): void {
    const { handle } = expectA(graph, Graph, "reload takes a Graph");
    this.checkIdle();
    const first = during.count;
    this.engine.checked(this.engine.call.character_reload(this.handle, handle));
    this.current = graph;
    this.tell(first);
  }

  /** Advances the graph, and refills `matrices`. A `ground` serves this update alone. */
  update(seconds: number, ground = this.ground): void {
    const { handle } = this;
    this.checkIdle();
    const { count: first, ground: outerGround, stages: outerStages } = during;
    during.ground = ground;
    during.stages = this.stages;
    this.isUpdating = true;
    this.engine.call.character_update(handle, seconds, !!ground, !!this.onEvent);
    this.isUpdating = false;
    during.ground = outerGround;
    during.stages = outerStages;
    this.readout.refresh();
    this.tell(first);
  }

  /** Fires the closing event of each open window, as before the character is dropped. */
  closeWindows(): void {
    const first = during.count;
    this.engine.call.character_close_windows(this.handle);
    this.tell(first);
  }

  override dispose(): void {
    this.checkIdle();
    super.dispose();
  }

  private checkIdle(): void {
    if (this.isUpdating) throw invalid("this cannot be done during the character's update");
  }

  private tell(first: number): void {
    const { onEvent } = this;
    try {
      // Before an error is thrown, or a window that opened or closed would go unheard.
      const errors = during.errors.length > 0 ? during.errors.splice(0) : undefined;
      for (let i = first, end = during.count; i < end; i++) onEvent?.(during.events[i]);
      if (errors) throw errors[0];
    } finally {
      during.count = first;
    }
  }
}
