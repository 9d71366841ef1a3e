import type { PlaneLayout } from '@strided/image';

/** The options of {@link fromVideoFrame}. */
export interface VideoFrameOptions {
  /** What to take for a YUV frame whose `colorSpace` has `null` there. What a frame states comes first. */
  assume?: {
    /** Usually `'bt709'` for HD video, and `'bt601'` for SD video and webcams. */
    matrix?: 'bt601' | 'bt709';
    /** Whether Y runs from 0 to 255, as in JPEG, and not from 16 to 235, as in most video. */
    fullRange?: boolean;
  };
}

/** Enough of a `VideoFrame` to tell one, in a program without the DOM's types. */
export interface VideoFrameLike {
  readonly format: string | null;
  readonly visibleRect: { readonly width: number; readonly height: number } | null;
  /** The caller's to call: `fromVideoFrame` leaves the frame open. */
  close(): void;
}

/** A `VideoColorSpace`, in which `null` is what the frame does not state. */
export interface ColorSpace {
  matrix: string | null;
  fullRange: boolean | null;
  primaries: string | null;
  transfer: string | null;
}

/** What is used of an open `VideoFrame`. */
export interface Frame extends VideoFrameLike {
  readonly visibleRect: NonNullable<VideoFrameLike['visibleRect']>;
  readonly colorSpace: ColorSpace;
  allocationSize(options?: { format: 'RGBX' }): number;
  copyTo(bytes: Uint8Array, options?: { format: 'RGBX' }): Promise<PlaneLayout[]>;
  clone(): Frame;
}
