kind: tissue
duration: 5.02 ms
cell:
  model: luo-rudy-1991
  set: {}
  scale: {}
tissue:
  nodes: [16, 2]
  spacing: 0.2 mm
  diffusion: 0.1 mm^2/ms
  walls: faces
regions:
- nodes: {x: [7, 8]}
  cell:
    model: dyad
    dyads: [2, 2, 2]
    start: standard
    set:
      iso: true
      t_ref: 475 ms
      m_shift: 10 mV
      g_Na: {iso_off: 75 mS/uF, iso_on: 202.5 mS/uF}
      h_shift: {iso_off: 0 mV, iso_on: 5 mV}
      P_Ca: {iso_off: 1e-4 cm/s, iso_on: 2.5e-4 cm/s}
      d_shift: {iso_off: 0 mV, iso_on: 14 mV}
      f_shift: {iso_off: 0 mV, iso_on: 8 mV}
      g_Ks: {iso_off: 0.0034 mS/uF, iso_on: 0.01088 mS/uF}
      s_NaK: {iso_off: 1, iso_on: 0.7}
      s_up: {iso_off: 1, iso_on: 0.54}
      K_trpn: {iso_off: 0.5 uM, iso_on: 0.8 uM}
      T: 310 K
      Na_o: 140 mM
      K_o: 5.4 mM
      Ca_o: 1.8 mM
      radius: 11 um
      length: 100 um
      N_cell: 10000
      v_i_share: 0.68
      v_ss_share: 0.01
      v_nsr_share: 0.0552
      v_jsr_share: 0.0048
      v_ds: 1e-13 uL
      g_NaL: 0.0075 mS/uF
      P_Nab: 3.75e-10 cm/s
      g_to: 0.02 mS/uF
      g_Kr: 0.046 mS/uF
      g_K1: 0.07632 mS/uF
      g_Kb: 0.003 mS/uF
      Ks_calcium_factor: 1.3
      Ks_sodium_ratio: 0.01833
      h_fast_share: 0.99
      f_fast_share: 0.6
      tau_hL: 200 ms
      tau_jca: 75 ms
      P_NaK: 30
      NaK_K_Nai: 9.073 mM
      NaK_K_Nao: 27.78 mM
      NaK_K_Ki: 0.5 mM
      NaK_K_Ko: 0.3582 mM
      NaK_delta: -0.155
      NaK_k1p: 949.5 /s
      NaK_k1m: 182.4 /mM/s
      NaK_k2p: 687.2 /s
      NaK_k2m: 39.4 /s
      NaK_k3p: 1899 /s
      NaK_k3m: 79300 /mM^2/s
      NaK_k4p: 639 /s
      NaK_k4m: 40 /s
      MgATP: 9.8 mM
      MgADP: 0.05 mM
      K_MgATP: 1.698e-7 mM
      H: 1e-7 mM
      phosphate: 4.2 mM
      K_HP: 1.698e-7 mM
      K_NaP: 224 mM
      K_KP: 292 mM
      g_NaCa: 0.0008
      NaCa_ss_share: 0.2
      K_NaCa: 0.15 uM
      NaCa_K_Na1: 15 mM
      NaCa_K_Na2: 5 mM
      NaCa_K_Na3: 88.12 mM
      NaCa_asymmetry: 12.5
      NaCa_w_Na: 6e4 /s
      NaCa_w_Ca: 6e4 /s
      NaCa_w_NaCa: 5000 /s
      NaCa_k_on: 1.5e6 /mM/s
      NaCa_k_off: 5000 /s
      NaCa_q_Na: 0.5224
      NaCa_q_Ca: 0.167
      ltype_channels: 15
      ltype_phos_gain: 1.1
      P_CaNa_ratio: 0.00125
      P_CaK_ratio: 3.574e-4
      gamma_Ca_ds: 0.01
      gamma_Ca_o: 0.341
      gamma_Na_K: 0.75
      K_nca: 2 uM
      k_nca: 1000 /ms
      P_Cab: 2.5e-8 cm/s
      g_pCa: 0.0005 A/F
      K_pCa: 0.5 uM
      CaMK_0: 0.05
      K_CaM: 1.5 uM
      K_CaMK: 0.15
      alpha_CaMK: 0.05 /ms
      beta_CaMK: 0.00068 /ms
      ryrs: 100
      firing_threshold: 20
      k_open: 3 /ms
      K_open: 5 uM
      k_close: 0.5 /ms
      k_inh: 1 /ms
      k_rec: 1 /ms
      K_inh: 0.5 mM
      g_rel: 4 /ms
      tau_ds: 0.0007 ms
      V_up: 0.004375 mM/ms
      K_up: 0.92 uM
      K_up_phos: 0.75 uM
      up_phos_gain: 2.75
      g_leak: 0.0002625 /ms
      tau_tr: 100 ms
      tau_sm: 0.1 ms
      trpn: 0.07 mM
      cmdn: 0.05 mM
      K_cmdn: 2.38 uM
      bsr: 0.047 mM
      K_bsr: 0.87 uM
      bsl: 1.124 mM
      K_bsl: 8.7 uM
      csqn: 10 mM
      K_csqn: 0.5 mM
      D_Ca: 0.02 um^2/ms
      D_sr: 0.02 um^2/ms
      h: 0.2 um
      z_factor: 2
      V_0: -87.4166 mV
      Na_i_0: 5.88383 mM
      K_i_0: 141.712 mM
      c_i_0: 0.0935235 uM
      c_ss_0: 0.0942268 uM
      c_ds_0: 0.0942268 uM
      c_nsr_0: 4.27252 mM
      c_jsr_0: 3.81969 mM
      trap_0: 0.1
    scale:
      INa: 1
      INaL: 1
      INab: 1
      Ito: 1
      IKr: 1
      IKs: 1
      IK1: 1
      IKb: 1
      INaK: 1
      INaCa: 1
      ICaL: 1
      ICaNa: 1
      ICaK: 1
      ICab: 1
      IpCa: 1
      Jrel: 1
      Jup: 1
      Jleak: 1
  dt: 0.05 ms
- nodes: {x: 12, y: 0}
  scar: true
stimuli:
- nodes: {x: [0, 3]}
  start: 1 ms
  duration: 1 ms
  strength: 80 A/F
  count: 1
- nodes:
    x: 15
  trigger:
    probe: dyads
    rises_above: -20 mV
    delay: 0 ms
  duration: 0.5 ms
  strength: 80 A/F
  count: 1
probes:
  dyads: {node: [7, 1]}
  plain: {node: [14, 1]}
ecg:
  electrodes: {near: [5 mm, 2 mm, 1 mm]}
  every: 1 ms
  conductivity_ratio: 1
record:
  movie_every: 2 ms
  every: 1 ms
  activation_level: 0 mV
  repolarisation_level: -70 mV
  tips_every: 2 ms
checkpoint: true
seed: 1
precision: mixed
diffusion_substeps: 1
dt: 0.01 ms
