// The tone that a live warning sounds. A browser allows sound only after a tap.

const PITCH_HZ = 880;
// A little longer than from one warning to the next, so that they join up.
const LASTS_S = 0.15;

export class Tone {
  #context = null;
  #volume = null;

  get isOn() {
    return this.#context !== null;
  }

  turnOn() {
    this.#context = new AudioContext({ latencyHint: "interactive" });
    this.#volume = new GainNode(this.#context, { gain: 0 });
    const oscillator = new OscillatorNode(this.#context, { frequency: PITCH_HZ });
    oscillator.connect(this.#volume).connect(this.#context.destination);
    oscillator.start();
    this.sound();
  }

  turnOff() {
    this.#context?.close();
    this.#context = null;
  }

  sound() {
    if (!this.isOn) return;
    const [{ currentTime }, { gain }] = [this.#context, this.#volume];
    gain.cancelScheduledValues(currentTime);
    gain.setTargetAtTime(0.4, currentTime, 0.003);
    gain.setTargetAtTime(0, currentTime + LASTS_S, 0.01);
  }
}
